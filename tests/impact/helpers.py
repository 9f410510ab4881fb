import json


def report(box, *options):
    return json.loads(box.kit("impact", "--json", *options).stdout)


def changes(found):
    return {one["qualifiedName"]: one["change"] for one in found["symbols"]}


def callers(found, name):
    (symbol,) = (one for one in found["symbols"] if one["name"] == name)
    return {(one["name"], one["depth"], one["source"]) for one in symbol["callers"]}


def broken(found):
    return {(one["name"], one["path"]) for one in found["broken"]}
