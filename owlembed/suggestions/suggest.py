from owlembed.gaps.suggester import Suggester

__all__ = ["Suggester"]
