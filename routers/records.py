from routers.rest import table
from services.records.changing import rename_or_delete

router = table("records", ("POST", "/records/{id}", rename_or_delete))
