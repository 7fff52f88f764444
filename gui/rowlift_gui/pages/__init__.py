"""The pages before and after Match and Review."""
