"""mDNS answers as python-zeroconf writes them, with the server's own TXT record."""

import socket

from zeroconf import DNSOutgoing, DNSQuestion, ServiceInfo

from edge.net.discovery.records import CLASS_IN, SERVICE_TYPE, TYPE_PTR, encode_text

RESPONSE = 0x8400


def service(
    name="north",
    pairs="en:de en:zh-Hant",
    *,
    port=2323,
    addresses=("10.0.0.9",),
    needs_key=True,
    text=None,
    kind=SERVICE_TYPE,
    **options,
):
    text = text or encode_text((tuple(pair.split(":")) for pair in pairs.split()), needs_key)
    return ServiceInfo(
        kind,
        f"{name}.{kind}",
        port,
        properties=text,
        server=f"host{port}.local.",
        addresses=[socket.inet_aton(address) for address in addresses],
        **options,
    )


def answer(*services, flags=RESPONSE):
    message = DNSOutgoing(flags, multicast=False, id_=1)
    message.add_question(DNSQuestion(SERVICE_TYPE, TYPE_PTR, CLASS_IN))
    for each in services:
        message.add_answer_at_time(each.dns_pointer(), 0)
        for record in (*each.dns_addresses(), each.dns_text(), each.dns_service()):
            message.add_additional_answer(record)
    [packet] = message.packets()
    return packet
