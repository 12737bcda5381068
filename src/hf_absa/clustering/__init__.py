"""Topics: what unlabelled comments are about. `find_topics` is the way in."""

from hf_absa.clustering.grouping import Topic, find_topics

__all__ = ["Topic", "find_topics"]
