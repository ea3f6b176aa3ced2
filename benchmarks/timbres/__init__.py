"""How near Fipple's instruments come to real ones, and the fitting of its model."""
