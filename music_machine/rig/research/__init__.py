"""The research system's Wi-Fi boards, with their own firmware."""
