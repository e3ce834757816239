"""Gift cards and store credit, for staff."""

from tillwright.facade.binding import Group, UseCase
from tillwright.gift_cards import changes, giving, views


class GiftCards(Group):
    create = UseCase(giving.create)
    give_credit = UseCase(giving.give_credit)
    adjust = UseCase(giving.adjust)
    get = UseCase(views.get)
    find = UseCase(views.find)
    list = UseCase(views.list_cards)
    ledger = UseCase(views.ledger)
    owed = UseCase(views.owed)
    update = UseCase(changes.update)
    disable = UseCase(changes.disable)
    enable = UseCase(changes.enable)
    replace_code = UseCase(changes.replace_code)
    send = UseCase(changes.send)
