"""Faculty homepages, read live, with evidence and honest freshness. Only `zju` knows the site."""
