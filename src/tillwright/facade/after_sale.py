"""What staff do with orders."""

from tillwright.after_sale import address, cancel, explain, failed_refunds, notes, payment, refund, review, ship, views
from tillwright.after_sale.edits import edit as edits
from tillwright.after_sale.returns import exchange as exchanges
from tillwright.after_sale.returns import outcomes, requests
from tillwright.facade.binding import Group, UseCase
from tillwright.notifications import payment_links
from tillwright.orders import search


class Orders(Group):
    get = UseCase(views.get)
    list = UseCase(search.list_orders)
    timeline = UseCase(search.timeline)
    explain = UseCase(explain.explain)
    preview_cancellation = UseCase(cancel.preview)
    cancel = UseCase(cancel.cancel)
    mark_paid = UseCase(payment.mark_paid)
    send_payment_link = UseCase(payment_links.send_for_order)
    capture = UseCase(payment.capture)
    resolve_review = UseCase(review.resolve)
    correct_address = UseCase(address.correct)
    mark_ready = UseCase(ship.mark_order_ready)
    add_note = UseCase(notes.add)
    remove_note = UseCase(notes.remove)
    preview_edit = UseCase(edits.preview)
    edit = UseCase(edits.create)
    get_edit = UseCase(views.get_edit)


class Shipments(Group):
    suggest = UseCase(ship.suggest)
    create = UseCase(ship.create)
    get = UseCase(ship.get)
    update_tracking = UseCase(ship.update_tracking)
    discard = UseCase(ship.discard)
    dispatch = UseCase(ship.dispatch)
    mark_ready = UseCase(ship.mark_ready)
    collect = UseCase(ship.collect)
    deliver = UseCase(ship.deliver)
    lose = UseCase(ship.lose)
    reship = UseCase(ship.reship)


class Returns(Group):
    create = UseCase(requests.create)
    get = UseCase(requests.get)
    list = UseCase(requests.list_returns)
    approve = UseCase(requests.approve)
    reject = UseCase(requests.reject)
    ship = UseCase(requests.ship)
    receive = UseCase(requests.receive)
    inspect = UseCase(outcomes.inspect)
    preview_refund = UseCase(outcomes.preview_refund)
    refund = UseCase(outcomes.refund)
    preview_exchange = UseCase(exchanges.preview)
    exchange = UseCase(exchanges.exchange)
    preview_unannounced = UseCase(outcomes.preview_unannounced)
    receive_unannounced = UseCase(outcomes.receive_unannounced)


class Refunds(Group):
    preview = UseCase(refund.preview)
    create = UseCase(refund.create)
    get = UseCase(views.get_refund)
    reissue = UseCase(failed_refunds.reissue)
    mark_paid = UseCase(failed_refunds.mark_paid)
