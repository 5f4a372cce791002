"""What an exam's marks say. Nothing here is stored, so a corrected mark corrects it all."""
