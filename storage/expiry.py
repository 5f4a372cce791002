"""Removes rows that were only ever meant to last a while. Each function returns how many."""

from datetime import datetime

from sqlalchemy import Delete, delete
from sqlalchemy.orm import Session

from storage.accounts import Credential, SignInAttempt
from storage.audit import RememberedCall


def remove_sign_ins(db: Session, now: datetime) -> int:
    return _removed(db, delete(Credential).where(Credential.expires_at < now))


def remove_sign_in_attempts(db: Session, before: datetime) -> int:
    return _removed(db, delete(SignInAttempt).where(SignInAttempt.at < before))


def remove_remembered(db: Session, key_prefix: str, before: datetime) -> int:
    stale = (RememberedCall.key.startswith(key_prefix), RememberedCall.at < before)
    return _removed(db, delete(RememberedCall).where(*stale))


def _removed(db: Session, statement: Delete) -> int:
    return db.connection().execute(statement).rowcount
