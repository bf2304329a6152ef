"""Offline HTML reports, drawn from results."""
