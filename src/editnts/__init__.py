"""Turns hard English into plain English and shows every edit."""

from editnts.model.errors import EditNTSError
from editnts.model.result import Result
from editnts.model.simplifier import Simplifier

__all__ = ["EditNTSError", "Result", "Simplifier"]
