"""`python -m locute` is the `locute` command."""

from locute._commands import locute

locute()
