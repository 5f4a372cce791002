"""All that is particular to Zhejiang University's site: addresses, signing and page templates."""
