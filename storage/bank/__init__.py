"""The question bank: its tables, and the queries on questions and on the knowledge tree."""

from storage.bank.tables import (
    KnowledgeNode,
    Question,
    QuestionKey,
    QuestionKnowledge,
    QuestionTag,
    QuestionVersion,
)

__all__ = ["KnowledgeNode", "Question", "QuestionKey", "QuestionKnowledge", "QuestionTag", "QuestionVersion"]
