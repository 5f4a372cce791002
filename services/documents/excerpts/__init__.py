"""Pictures of some paragraphs of a PDF or a scan, as they stand on its pages."""
