"""How a merchant sets the shop up."""

from tillwright import profile, shipping, tax
from tillwright.accounts import edits
from tillwright.catalog import bulk, collections, media, products, skus, stock
from tillwright.customers import records
from tillwright.customers.groups import add_group, list_groups
from tillwright.facade import promoting
from tillwright.facade.binding import Group, UseCase
from tillwright.inventory import locations, movements
from tillwright.payments import registry
from tillwright.promotions import manage
from tillwright.staff import keys, members


class Profile(Group):
    payment_methods = UseCase(registry.describe)
    get = UseCase(profile.get)
    update = UseCase(profile.update)


class Products(Group):
    create = UseCase(products.create)
    get = UseCase(products.get)
    list = UseCase(products.list_products)
    update = UseCase(products.update)
    add_variant = UseCase(products.add_variant)
    delete = UseCase(products.delete)
    upload_image = UseCase(media.upload_image, check=False)
    read_image = UseCase(media.read_image)


class Skus(Group):
    get = UseCase(skus.get)
    list = UseCase(skus.list_skus)
    update = UseCase(skus.update)
    delete = UseCase(skus.delete)
    adjust_stock = UseCase(stock.adjust)
    transfer_stock = UseCase(stock.transfer)
    movements = UseCase(movements.history)
    set_tax_class = UseCase(bulk.set_tax_class)


class Collections(Group):
    create = UseCase(collections.create)
    get = UseCase(collections.get)
    list = UseCase(collections.list_collections)
    update = UseCase(collections.update)
    delete = UseCase(collections.delete)


class Locations(Group):
    create = UseCase(locations.create)
    list = UseCase(locations.list_locations)
    update = UseCase(locations.update)


class TaxRates(Group):
    create = UseCase(tax.create)
    get = UseCase(tax.get)
    list = UseCase(tax.list_rates)
    update = UseCase(tax.update)
    delete = UseCase(tax.delete)
    classes = UseCase(tax.list_classes)
    add_class = UseCase(tax.add_class)


class ShippingMethods(Group):
    create = UseCase(shipping.create)
    get = UseCase(shipping.get)
    list = UseCase(shipping.list_methods)
    update = UseCase(shipping.update)
    delete = UseCase(shipping.delete)


class Promotions(Group):
    create = UseCase(promoting.create)
    get = UseCase(manage.get)
    list = UseCase(manage.list_promotions)
    update = UseCase(promoting.update)
    delete = UseCase(manage.delete)
    times_used = UseCase(manage.times_used)
    generate_codes = UseCase(manage.generate_codes)
    codes = UseCase(manage.list_codes)


class Customers(Group):
    create = UseCase(records.create)
    get = UseCase(records.get)
    list = UseCase(records.list_customers)
    update = UseCase(edits.update)
    groups = UseCase(list_groups)
    add_group = UseCase(add_group)


class Keys(Group):
    create = UseCase(keys.create)
    list = UseCase(keys.list_keys)
    revoke = UseCase(keys.revoke)
    authenticate = UseCase(keys.authenticate)


class Staff(Group):
    add = UseCase(members.add)
    list = UseCase(members.list_members)
    set_role = UseCase(members.set_role)
    set_password = UseCase(members.set_password)
    remove = UseCase(members.remove)
    sign_in = UseCase(members.sign_in)
    sign_out = UseCase(members.sign_out)
    authenticate = UseCase(members.authenticate)
