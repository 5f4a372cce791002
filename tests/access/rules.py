"""Who may use each tool, route and page. A new one fails the walk until it has a row here.

A row gives the rule, then calls that succeed for the teacher who owns the records. `{question}` stands for
that teacher's id of that kind (see tests/support/full_school.py). A REST route follows its tool's row.
Whatever the rule, another teacher learns nothing of the owner's records and changes none of them.
"""

from tests.support.full_school import FACULTY_MEMBER, FIGURE, FORTNIGHT, JOURNAL, LATER, NEXT_WEEK, TODAY

OPEN = "anyone, without an account"
LINK = "anyone who holds the unguessable link"
ACCOUNT = "any account, the front desk too"
STAFF = "any teacher, who is answered from their own and the school's records"
OWNER = "the teacher whose records it names, and the admin; anyone else's id is NOT_FOUND"
ADMIN = "the admin"

PICTURED = "看图 ![](asset:{picture})"
MONTH = {"start": TODAY, "end": LATER}
HOUR = {"date": "2027-03-01", "start": "10:00", "end": "11:00"}
MEMBER = {"teacher_ref": FACULTY_MEMBER}
LECTURE = {"knowledge_id": "{topic}", "book": "讲义", "owner_id": "{teacher}"}
SHEETS = [{"student_id": "{student}", "wrong": [1]}]
ITEM = {"thread_id": "{thread}", "item_id": "{item}"}

# fmt: off
TOOLS = {
    "login": (STAFF, {}),
    "health_check": (STAFF, {}),
    "get_role_manual": (STAFF, {"role": "office"}),
    "upload_file": (STAFF, {"filename": "a.txt", "content_base64": "YQ=="}),
    "rename_or_delete": (OWNER, {"id": "{paper}", "action": "rename", "name": "新名"},
                                {"id": "{imported_paper}", "action": "delete", "with_questions": True},
                                {"id": "{review}", "action": "delete"},
                                {"id": "upload:{pdf_file}", "action": "delete"}),

    "query_available_slots": (ACCOUNT, {"course_name": "{course_name}", "original_date": NEXT_WEEK,
                                        "target_date": FORTNIGHT}),
    "submit_schedule_change": (ACCOUNT, {"student_name": "{student_name}", "phone_last4": "0123",
                                         "original_date": LATER, "target_date": FORTNIGHT}),
    "list_schedule_changes": (STAFF, {}, {"student_name": "{student_name}"}),
    "review_schedule_change": (OWNER, {"request_id": "{request}", "decision": "approve"}),

    "create_teach_target": (STAFF, {"kind": "student", "name": "王五"},
                                   {"kind": "class", "name": "二班", "course_name": "物理",
                                    "teacher": "{teacher_name}"}),
    "list_teach_targets": (STAFF, {"include_archived": True}, {"keyword": "0123"}, {"class_id": "{group}"}),
    "update_teach_target": (OWNER, {"target_id": "{student}", "notes": "改"},
                                   {"target_id": "{group}", "capacity": 9}),
    "enroll_students": (OWNER, {"class_id": "{group}", "student_ids": ["{student}"]},
                               {"class_id": "{group}", "student_ids": ["{student}"], "action": "leave"},
                               {"class_id": "{empty_group}", "student_ids": ["{student}"],
                                "from_class_id": "{group}"}),
    "merge_students": (OWNER, {"student_id": "{student}", "duplicate_id": "{twin}"}),
    "import_roster": (OWNER, {"file": "upload:{roster_file}", "class_id": "{group}"}),
    "import_timetable": (OWNER, {"file": "upload:{timetable_file}", "start": TODAY, "end": LATER}),
    "schedule_sessions": (OWNER, {"target_id": "{group}", "items": [HOUR], "plan_id": "{plan}"}),
    "list_schedule": (STAFF, MONTH, MONTH | {"target_id": "{student}"},
                             MONTH | {"teacher": "{teacher_name}"}),
    "update_session": (OWNER, {"session_id": "{later_session}", "action": "cancel"},
                              {"session_id": "{later_session}", "action": "delete"},
                              {"session_id": "{later_session}", "action": "leave", "student_id": "{student}"},
                              {"session_id": "{session}", "action": "rebind", "lesson_id": "{lesson}"}),
    "take_attendance": (OWNER, {"session_id": "{session}", "absent": ["{student}"]}),
    "add_hours": (OWNER, {"student_id": "{student}", "course_name": "{course_name}", "hours": 2}),
    "refund_hours": (OWNER, {"student_id": "{student}", "course_name": "{course_name}"}),
    "export_receipt": (OWNER, {"entry_id": "{purchase}"}),
    "export_accounts": (STAFF, {}),
    "list_reminders": (STAFF, {"below": 99}),
    "change_day": (STAFF, {"date": LATER, "action": "cancel"},
                          {"date": LATER, "action": "move", "to_date": "2027-03-02"}),
    "get_hours": (STAFF, {}, {"below": 99}, {"student_id": "{student}"}),
    "export_schedule": (STAFF, MONTH, MONTH | {"target_id": "{group}"},
                               MONTH | {"teacher": "{teacher_name}", "format": "ics"}),
    "get_calendar_link": (STAFF, {}, {"target_id": "{group}"}, {"target_id": "{group}", "revoke": True}),
    "upsert_course_plan": (OWNER, {"plan": {"id": "{plan}"}, "lessons": [{"id": "{lesson}", "goal": "改"}]},
                                  {"plan": {"name": "新计划", "target_id": "{student}"},
                                   "lessons": [{"seq": 1, "title": "一", "knowledge_ids": ["{topic}"]}]}),
    "get_plan_detail": (OWNER, {"plan_id": "{plan}"}),

    "list_kg_tree": (STAFF, {"depth": 2}, {"root_id": "{topic}"}),
    "resolve_kg": (STAFF, {"query": "节"}, {"query": "节", "root_id": "{topic}"}),
    "import_kg_tree": (STAFF, {"file": "upload:{tree_file}", "name": "另一棵"},
                              {"nodes": [{"name": "新章"}], "name": "{tree_name}"}),
    "search_questions": (STAFF, {}, {"keyword": "题干"}, {"status": "deleted"}, {"paper_id": "{paper}"},
                                {"similar_to": "{question}"}, {"knowledge_id": "{topic}"}),
    "get_question": (STAFF, {"ids": ["{question}", "{deleted_question}"], "images": True}),
    "import_paper": (OWNER, {"file": "upload:{word_file}", "knowledge_id": "{topic}", "name": "再导入"}),
    "get_paper_lines": (OWNER, {"paper_id": "{imported_paper}", "full": True}),
    "resplit_paper": (OWNER, {"paper_id": "{imported_paper}", "lines": [{"line": 3, "role": "skip"}]}),
    "convert_doc": (OWNER, {"file": "upload:{word_file}"}),
    "convert_pdf": (OWNER, {"file": "upload:{pdf_file}", "dpi": 72}),
    "parse_paper_text": (OWNER, {"file": "upload:{word_file}"}),
    "upload_image": (OWNER, {"file": "asset:{picture}"}),
    "format_question": (STAFF, {"stem": PICTURED}),
    "ingest_question": (OWNER, {"stem": PICTURED, "answer": "1", "knowledge_ids": ["{topic}"]}),
    "ingest_items": (STAFF, {"items": [{"stem": PICTURED, "answer": "1"}], "knowledge_id": "{topic}"}),
    "verify_ingest": (OWNER, {"paper_id": "{imported_paper}"}, {"question_ids": ["{question}"]}),
    "label_question": (OWNER, {"items": [{"question_id": "{question}", "knowledge_ids": ["{topic}"]}]}),
    "update_question": (OWNER, {"items": [{"question_id": "{question}", "analysis": PICTURED}]},
                               {"items": [{"question_id": "{deleted_question}", "restore": True}]}),
    "update_passage": (OWNER, {"question_id": "{question}", "passage": PICTURED}),
    "delete_questions": (OWNER, {"ids": ["{question}"]}),

    "convert_lecture_docx": (OWNER, {"file": "upload:{word_file}", "knowledge_id": "{topic}"}),
    "save_lecture_frag": (OWNER, {"fragments": [{"knowledge_id": "{topic}", "content": PICTURED}],
                                  "book": "讲义", "owner_id": "{teacher}"}),
    "list_lecture_docs": (STAFF, {}, {"removed": True}),
    "get_lecture_content": (STAFF, LECTURE),
    "remove_lecture_frag": (OWNER, LECTURE),

    "compose_paper": (STAFF, {"outline": [{"knowledge_id": "{topic}", "count": 1}]},
                             {"outline": [{"count": 1}], "for_target_id": "{student}"}),
    "create_paper": (OWNER, {"name": "新卷", "question_ids": ["{question}"]}),
    "get_paper": (STAFF, {}, {"paper_id": "{paper}"}),
    "update_paper": (OWNER, {"paper_id": "{paper}", "question_ids": ["{question}"]},
                            {"paper_id": "{paper}",
                             "sections": [{"title": "一", "question_ids": ["{question}"]}]}),
    "export_paper": (OWNER, {"paper_id": "{paper}", "format": "docx"}),
    "build_prep_pack": (OWNER, {"lesson_id": "{lesson}",
                                "segments": [{"name": "一", "question_ids": ["{question}"],
                                              "note": PICTURED}]},
                               {"session_id": "{next_session}",
                                "segments": [{"name": "一", "lecture_knowledge_id": "{topic}"}]}),
    "render_prep_pack": (OWNER, {"pack_id": "{pack}", "format": "docx"}),
    "submit_review": (OWNER, {"session_id": "{session}", "students": SHEETS},
                             {"paper_id": "{paper}", "students": SHEETS}),
    "get_student_profile": (OWNER, {"target_id": "{student}"}, {"target_id": "{group}"}),
    "build_mistake_paper": (OWNER, {"target_id": "{student}", "format": "docx"}),

    "make_variants": (OWNER, {"question_id": "{question}"}, {"stem": PICTURED},
                             {"stem": "解方程：$x+1=2$", "image": "upload:{picture}"}),
    "confirm_variant_chapter": (OWNER, {"thread_id": "{thread}", "knowledge_id": "{topic}"}),
    "generate_variants": (OWNER, {"thread_id": "{thread}", "items": [{"stem": PICTURED, "answer": "1"}]}),
    "verify_variant": (OWNER, ITEM),
    "edit_variant": (OWNER, ITEM | {"analysis": PICTURED}),
    "compose_variant_figure": (OWNER, ITEM | {"figure": FIGURE}),
    "persist_variants": (OWNER, {"thread_id": "{thread}", "accept_degraded": ["{item_hash}"]}),
    "check_answer": (STAFF, {"stem": "解方程：$x+1=2$", "answer": "$x=1$"}),

    "search_events": (STAFF, {"keyword": "破贼"}),
    "get_person": (STAFF, {"name": "周勃"}),
    "query_by_place": (STAFF, {"place": "长安"}),
    "query_by_quality": (STAFF, {"quality": "廉"}),
    "find_quotation": (STAFF, {"text": "缘木而求鱼"}),
    "search_passages": (STAFF, {"query": "长安"}),
    "read_passage": (STAFF, {"book": "shiji", "chapter": "试将列传"}),

    "scholar_labs_search": (STAFF, {"query": "risk", "dry_run": True}),
    "search_papers": (STAFF, {"query": "risk"}),
    "match_journals": (STAFF, {"venues": [{"venue": JOURNAL}, {"venue": "Review"}]}),
    "import_journals": (OWNER, {"file": "upload:{journal_file}"}),
    "export_papers": (OWNER, {"search_id": "{search}", "format": "ris"}),

    "search_teachers": (STAFF, {"query": "某某"}),
    "get_teacher_profile": (STAFF, MEMBER),
    "get_teacher_section": (STAFF, MEMBER | {"section_id": "7"}),
    "get_teacher_full_profile": (STAFF, MEMBER),
    "search_saved_teachers": (STAFF, {"query": "博士生"}),
}

# A call's keys fill the path; the rest is the query or the form. `file` names a stored file to send again.
QUESTION, PAPER, SESSION = {"question_id": "{question}"}, {"paper_id": "{paper}"}, {"session_id": "{session}"}
STUDENT = {"target_id": "{student}"}
TYPED = {"stem": PICTURED, "type": "open", "version": "2", "difficulty": "3"}
PAGES = {
    "GET /health": (OPEN, {}),
    "GET /docs": (OPEN, {}),
    "GET /docs/oauth2-redirect": (OPEN, {}),
    "GET /redoc": (OPEN, {}),
    "GET /openapi.json": (OPEN, {}),
    "GET /static/{path}": (OPEN, {"path": "app.css"}),
    "GET /static/katex/{path}": (OPEN, {"path": "katex.min.css"}),
    "GET /static-offline-docs/{path}": (OPEN, {"path": "swagger-ui.css"}),
    "GET /sign-in": (OPEN, {}),
    "POST /sign-in": (OPEN, {"token": "{frontdesk_token}"}),
    "POST /sign-out": (OPEN, {}),
    "GET /change-status/{token}": (LINK, {"token": "{status_link}"}),
    "GET /calendar/{token}.ics": (LINK, {"token": "{calendar_link}"}),

    "GET /": (STAFF, {}),
    "GET /audit": (ADMIN, {}),
    "POST /api/files": (STAFF, {"file": "tree_file"}),
    "GET /upload": (STAFF, {}),
    "POST /upload": (STAFF, {"file": "tree_file"}),
    "GET /upload/{sha256}": (OWNER, {"sha256": "{word_file}"}),
    "GET /files/{sha256}": (OWNER, {"sha256": "{picture}"}, {"sha256": "{word_file}"},
                                   {"sha256": "{export}"}),

    "GET /changes": (STAFF, {}),
    "GET /changes/{request_id}": (OWNER, {"request_id": "{request}"}),
    "POST /changes/{request_id}": (OWNER, {"request_id": "{request}", "decision": "reject"}),
    "GET /schedule": (STAFF, {}, {"target_id": "{group}"}, {"teacher": "{teacher_name}"}),
    "POST /schedule/export": (STAFF, MONTH, MONTH | STUDENT),
    "GET /sessions/{session_id}": (OWNER, SESSION, {"session_id": "{makeup_session}"}),
    "POST /sessions/{session_id}/roll-call": (OWNER, SESSION),
    "POST /sessions/{session_id}/leave": (OWNER, {"session_id": "{later_session}",
                                                  "student_id": "{student}"}),
    "GET /targets": (STAFF, {"archived": "1"}),
    "GET /targets/{target_id}": (OWNER, STUDENT, {"target_id": "{group}"}),
    "GET /hours": (STAFF, {}),
    "GET /plans/{plan_id}": (OWNER, {"plan_id": "{plan}"}),

    "GET /questions": (STAFF, {}, {"status": "deleted"}, PAPER, {"knowledge_id": "{topic}"}),
    "POST /questions/preview": (STAFF, TYPED),
    "GET /questions/{question_id}": (OWNER, QUESTION, QUESTION | {"edit": "1"},
                                            {"question_id": "{deleted_question}"}),
    "POST /questions/{question_id}": (OWNER, QUESTION | TYPED),
    "POST /questions/{question_id}/state": (OWNER, QUESTION | {"act": "delete"}),
    "GET /knowledge": (STAFF, {}),
    "POST /knowledge": (STAFF, {"file": "tree_file", "name": "另一棵"}),
    "GET /knowledge/preview": (OWNER, {"handle": "upload:{tree_file}", "name": "另一棵"}),
    "POST /knowledge/import": (OWNER, {"handle": "upload:{tree_file}", "name": "另一棵"}),
    "POST /records/{record_id}": (OWNER, {"record_id": "{review}", "act": "rename", "name": "新名"}),
    "GET /knowledge/{knowledge_id}": (STAFF, {"knowledge_id": "{topic}"}),
    "GET /papers": (STAFF, {}, {"deleted": "1"}),
    "POST /papers/import": (OWNER, {"handle": "upload:{word_file}", "filename": "a.docx"}),
    "POST /papers": (STAFF, {"file": "word_file"}),
    "GET /papers/{paper_id}": (OWNER, PAPER, PAPER | {"edit": "1"}, {"paper_id": "{imported_paper}"}),
    "POST /papers/{paper_id}/items/{item}": (OWNER, PAPER | TYPED | {"item": "1"}),
    "POST /papers/unsplit": (OWNER, {"handle": "upload:{word_file}"}),
    "POST /papers/{paper_id}/lines": (OWNER, {"paper_id": "{imported_paper}", "revision": "1",
                                              "act": "skip 3"}),
    "POST /papers/{paper_id}/passage": (OWNER, PAPER | QUESTION | {"passage": PICTURED}),
    "POST /pictures": (STAFF, {"file": "picture"}),
    "POST /papers/{paper_id}/checked": (OWNER, {"paper_id": "{imported_paper}"}),
    "POST /papers/{paper_id}/export": (OWNER, PAPER | {"format": "pdf"}),
    "POST /papers/{paper_id}/refresh": (OWNER, PAPER),
    "GET /papers/{paper_id}/blueprint": (OWNER, PAPER),

    "GET /lectures": (STAFF, {}, {"removed": "1"}),
    "GET /lectures/{knowledge_id}": (STAFF, LECTURE),
    "POST /lectures/{knowledge_id}/export?book=讲义&owner_id={owner_id}":
        (OWNER, {"knowledge_id": "{topic}", "owner_id": "{teacher}", "format": "docx"}),
    "POST /lectures/{knowledge_id}/remove?book=讲义&owner_id={owner_id}":
        (OWNER, {"knowledge_id": "{topic}", "owner_id": "{teacher}"}),
    "POST /lectures/{knowledge_id}/share?book=讲义&owner_id={owner_id}":
        (ADMIN, {"knowledge_id": "{topic}", "owner_id": "{teacher}"}),
    "GET /lessons/{lesson_id}/pack": (OWNER, {"lesson_id": "{lesson}"}),
    "GET /packs/{pack_id}": (OWNER, {"pack_id": "{pack}"}),
    "POST /packs/{pack_id}/render": (OWNER, {"pack_id": "{pack}", "format": "docx"}),
    "GET /reviews/{review_id}": (OWNER, {"review_id": "{review}"}),
    "GET /profiles/{target_id}": (OWNER, STUDENT, {"target_id": "{group}"}),
    "GET /profiles/{target_id}/{chart}.png": (OWNER, STUDENT | {"chart": "mastery"}),
    "POST /profiles/{target_id}/mistakes": (OWNER, STUDENT),

    "GET /variants": (STAFF, {}),
    "GET /variants/{thread_id}": (OWNER, {"thread_id": "{thread}"}),
    "POST /variants/{thread_id}/chapter": (OWNER, {"thread_id": "{thread}", "knowledge_id": "{topic}"}),
    "POST /variants/{thread_id}/items/{item_id}":
        (OWNER, ITEM | {"content_hash": "{item_hash}", "decision": "accept"}),

    "GET /classics": (STAFF, {"q": "称善"}),
    "GET /classics/{book}": (STAFF, {"book": "shiji"}),
    "GET /classics/{book}/{chapter}": (STAFF, {"book": "shiji", "chapter": "试将列传"}),
    "GET /literature": (STAFF, {}),
    "GET /literature/journals": (STAFF, {}),
    "GET /literature/{search_id}": (OWNER, {"search_id": "{search}"}),
    "POST /literature/{search_id}/export": (OWNER, {"search_id": "{search}", "format": "ris"}),
    "GET /faculty": (STAFF, {}),
    "GET /faculty/{teacher_ref}": (STAFF, MEMBER),
    "POST /faculty/{teacher_ref}": (STAFF, MEMBER),
}
# fmt: on
