"""The question bank: its tables, and the queries on questions and on the knowledge tree."""

from storage.bank.tables import KnowledgeNode, Question, QuestionKnowledge, QuestionTag, QuestionVersion

__all__ = ["KnowledgeNode", "Question", "QuestionKnowledge", "QuestionTag", "QuestionVersion"]
