"""A file that someone stored. Equal bytes are kept once, so deleting takes only the caller's copy."""

from pathlib import PurePath

from services.core.context import Context
from services.files import store
from services.records.record import Record
from storage import files
from storage.errors import Conflict


class UploadRecord(Record):
    kind, locks = "upload", ("clean-up",)

    def __init__(self, ctx: Context, record_id: str) -> None:
        super().__init__(ctx, record_id)
        self.sha256 = store.sha256_of(record_id) or ""
        store.require_readable(ctx, self.sha256)
        every = files.list_owners(ctx.db, self.sha256)
        own = [owner for owner in every if owner.owner_id == ctx.actor.id]
        # An admin who has no copy acts on everyone's.
        self.copies = own or every
        self.owner_id = ctx.actor.id if own else None
        self.name = files.find_name(ctx.db, self.sha256, ctx.actor.id) or self.sha256
        self.size = files.size_of(ctx.db, self.sha256)
        self.path, self.path_after = f"/upload/{self.sha256}", "/upload"

    def rename(self, name: str) -> None:
        """The ending stays, since it tells programs how to read the file."""
        ending = PurePath(self.name).suffix
        self.name = store.safe_name(name if name.lower().endswith(ending.lower()) else name + ending)
        for copy in self.copies:
            copy.name = self.name

    def delete(self) -> None:
        user_id = self.owner_id  # None counts everyone's records
        if files.is_used(self.ctx.db, self.sha256, user_id):
            raise Conflict(
                "The file was not deleted, since a paper, question or lecture uses it.",
                zh="有试卷、题目或讲义用到这个文件，所以没有删除。",
            )
        files.remove_copies(self.ctx.db, self.sha256, [copy.owner_id for copy in self.copies])
