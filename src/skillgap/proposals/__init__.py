"""What became of earlier changes: their branches, their pull requests and the ledger."""
