"""What every route shares: how it is declared, who gets in, and how it answers."""
