"""What each section shows, as finished text and coordinates. Python decides; templates lay out."""
