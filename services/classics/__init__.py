"""Nine classical Chinese books, and answers from them that cite book, chapter and paragraph."""
