"""Orders that staff take themselves."""

from tillwright.drafts import manage
from tillwright.facade.binding import Group, UseCase
from tillwright.notifications import payment_links


class Drafts(Group):
    create = UseCase(manage.create)
    get = UseCase(manage.get)
    list = UseCase(manage.list_drafts)
    update = UseCase(manage.update)
    delete = UseCase(manage.delete)
    send = UseCase(payment_links.send_for_draft)
    place = UseCase(manage.place)
