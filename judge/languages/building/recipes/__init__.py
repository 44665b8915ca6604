"""What a row of languages.yaml cannot say: the steps that one family of languages needs."""
