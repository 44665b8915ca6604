"""Django makes these from the models. A released one is never edited."""
