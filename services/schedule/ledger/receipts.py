"""A printed receipt (收据) for a purchase or a refund."""

from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.dates import day_in_words
from services.core.operation import operation
from services.core.schemas import Id, Written, labelled
from services.files.schemas import Exported
from services.files.store import export
from services.printing import MEDIA_TYPES, Format, Printout, PrintWarning, Text, print_out
from services.richtext import escape
from services.schedule import access
from services.schedule.ledger.worth import to_yuan
from storage.errors import InvalidInput, NotFound
from storage.schedule import ledger
from storage.schedule.tables import HoursEntry

_DIGITS = "零壹贰叁肆伍陆柒捌玖"
_PLACES = ((10_000, "万"), (1000, "仟"), (100, "佰"), (10, "拾"))


class ReceiptExported(Exported, Written):
    warnings: list[PrintWarning]


@operation(access="teacher", write=True, slow=True, destructive=False)
def export_receipt(
    ctx: Context,
    *,
    entry_id: Annotated[Id, Field(description="From add_hours, refund_hours or get_hours.")],
    format: Annotated[
        Format, labelled({"word": "docx"}), Field(description="pdf, or docx for Word.")
    ] = "pdf",
) -> ReceiptExported:
    """Print the receipt (收据) of a purchase or a refund that has an amount, and get a `url` to download.
    It is not a tax invoice (发票)."""
    with ctx.transaction() as tx:
        entry = _get_entry(tx, entry_id)
        printout, student = _printout(tx, entry), entry.student
        name, student_id, view_url = (
            f"{printout.title} {student.name}",
            student.id,
            access.target_url(tx, student),
        )
    printed = print_out(ctx, [printout], format)
    with ctx.transaction(write=True) as tx:
        stored = export(tx, printed.data, name=f"{name}.{format}", media_type=MEDIA_TYPES[format])
        tx.audit(f"receipt for {student_id}")
    return ReceiptExported(**vars(stored), warnings=printed.warnings, view_url=view_url)


def in_capitals(fen: int) -> str:
    """A sum as it is written on a receipt (大写), so that it cannot be altered."""
    yuan, tenths, hundredths = fen // 100, fen // 10 % 10, fen % 10
    whole = _spelled(yuan) + "元" if yuan or not fen else ""
    if not hundredths:
        return whole + (_DIGITS[tenths] + "角" if tenths else "整")
    return whole + (_DIGITS[tenths] + "角" if tenths else "零" * bool(yuan)) + _DIGITS[hundredths] + "分"


def _spelled(number: int) -> str:
    for size, place in _PLACES:
        if number >= size:
            count, rest = divmod(number, size)
            return _spelled(count) + place + ("零" * (rest < size // 10) + _spelled(rest) if rest else "")
    return _DIGITS[number]


def _get_entry(ctx: Context, entry_id: str) -> HoursEntry:
    entry = ledger.find_entry(ctx.db, entry_id, access.visible_targets(ctx))
    if entry is None or not access.own_accounts(
        ctx, ledger.among([entry.student_id]), [(entry.student_id, entry.course_id)]
    ):
        raise NotFound(
            f"No entry has the id {entry_id!r}. Take an entry_id from get_hours.", zh="没有找到这条课时记录。"
        )
    return entry


def _printout(ctx: Context, entry: HoursEntry) -> Printout:
    if entry.fen is None or entry.kind == "opening":
        raise InvalidInput(
            f"{entry.id} is no purchase or refund with an amount, so it has no receipt.",
            zh="只有登记了金额的购买或退费才有收据。",
        )
    back, gift = entry.hours < 0, ledger.find_gift_with(ctx.db, entry)
    fields = {
        "学员": entry.student.name,
        "家长": entry.student.parent_name,
        "课程": entry.course.name,
        "退还课时" if back else "购买课时": f"{abs(entry.hours).normalize():f}",
        "作废赠送课时" if back else "赠送课时": f"{abs(gift.hours).normalize():f}" if gift else "",
        "退款金额" if back else "实收金额": f"{to_yuan(abs(entry.fen)):,.2f} 元",
        "金额大写": f"人民币{in_capitals(abs(entry.fen))}",
        "退款方式" if back else "收款方式": entry.method,
        "备注": " ".join(entry.note.split()),
        "经办人": entry.actor.name,
    }
    blocks = [Text(f"{label}：{escape(value)}") for label, value in fields.items() if value]
    blocks.append(Text(escape("单位盖章：________________　　家长签字：________________")))
    day = entry.created_at.astimezone(ctx.zone)
    subtitle = f"编号 {entry.number:06d}　　{day_in_words(day)}"
    return Printout("退费凭证" if back else "收据", blocks, subtitle)
