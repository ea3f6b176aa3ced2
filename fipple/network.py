"""Where other devices can reach this computer."""

import socket
from ipaddress import ip_address

import psutil


def own_addresses() -> list[str]:
    """The IPv4 address of each network card, but for the loopback."""
    cards = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
    addresses = (card.address for card in cards if card.family == socket.AF_INET)
    return [address for address in addresses if not ip_address(address).is_loopback]
