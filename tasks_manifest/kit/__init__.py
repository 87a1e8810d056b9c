"""What every built-in family is made with."""
