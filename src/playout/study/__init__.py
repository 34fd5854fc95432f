"""Playtests: many games of one design, and what they show."""
