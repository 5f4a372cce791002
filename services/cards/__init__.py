"""Answer cards (答题卡): printed for a paper, photographed, read, reviewed and marked."""
