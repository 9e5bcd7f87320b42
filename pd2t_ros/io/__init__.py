"""Videos, pictures, bags and result files."""
