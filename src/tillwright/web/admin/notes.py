"""Notes that staff keep on an order."""

from tillwright.web.admin.blocks import Do
from tillwright.web.admin.fields import Section, prose
from tillwright.web.admin.forms import Form, Values
from tillwright.web.admin.office import Office, Reply, action, form_page
from tillwright.web.admin.order_forms import if_changed, order_form, page_of
from tillwright.web.admin.submissions import Done


def add(office: Office) -> Reply:
    """The order's page posts here, and one that is refused is shown here as typed."""
    order = office.shop.orders.get(office.key)

    def save(values: Values) -> Done:
        office.shop.orders.add_note(order.id, values["text"], idempotency_key=office.visit.once)
        return Done(page_of(order.id), "Note added.")

    form = Form(Section("", [prose("text", "Note", "Only staff see this", required=True)]), button="Add note")
    return order_form(office, order, "Add a note", form, save)


def remove(office: Office) -> Reply:
    order = office.shop.orders.get(office.key)
    if (note_id := office.visit.text("note")) in {note.id for note in order.notes}:
        office.shop.orders.remove_note(note_id)
    return if_changed(office, order, Done(page_of(order.id), "Note removed."))


def removal(order_id: str, note_id: str) -> Do:
    return Do("Remove", f"{page_of(order_id)}/note/remove", warning="This cannot be undone.", fields={"note": note_id})


ROUTES = (*form_page("/admin/orders/{id:str}/note", add), *action("/admin/orders/{id:str}/note/remove", remove))
