"""Simulated BMCs: real HTTPS on loopback, in front of made-up or captured Redfish trees."""

from .farm import BmcFarm
from .servers import build_server

__all__ = ["BmcFarm", "build_server"]
