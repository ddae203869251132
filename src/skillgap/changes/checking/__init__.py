"""What any branch does to skills. It reads git objects, and runs nothing."""
