from routers.rest import table
from services.lectures.assembling import get_lecture_content, list_lecture_docs
from services.lectures.converting import convert_lecture_docx
from services.lectures.saving import remove_lecture_frag, save_lecture_frag

router = table(
    "lectures",
    ("POST", "/lectures/convert", convert_lecture_docx),
    ("POST", "/lectures", save_lecture_frag),
    ("GET", "/lectures", list_lecture_docs),
    ("GET", "/lectures/{knowledge_id}", get_lecture_content),
    ("DELETE", "/lectures/{knowledge_id}", remove_lecture_frag),
)
