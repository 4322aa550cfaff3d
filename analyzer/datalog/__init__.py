"""Loads, checks and translates rule files, and evaluates them on Soufflé or clingo."""
