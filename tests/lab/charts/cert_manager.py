"""Stand-ins for cert-manager's CRDs. They know only the fields that a self-signed webhook uses, and are as strict."""

_TEXT = {"type": "string"}


def _fields(*required, **properties):
    return {"type": "object", "properties": properties, **({"required": list(required)} if required else {})}


_SPECS = {
    "Certificate": _fields(
        "issuerRef",
        "secretName",
        commonName=_TEXT,
        dnsNames={"type": "array", "items": _TEXT},
        secretName=_TEXT,
        issuerRef=_fields("name", name=_TEXT, kind=_TEXT, group=_TEXT),
        keystores=_fields(
            pkcs12=_fields(
                "create", create={"type": "boolean"}, passwordSecretRef=_fields("name", name=_TEXT, key=_TEXT)
            )
        ),
    ),
    "Issuer": _fields(selfSigned={"type": "object"}),
}
_REQUIRED = {"Issuer": ["spec"]}
CRDS = [
    {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.cert-manager.io"},
        "spec": {
            "group": "cert-manager.io",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "scope": "Namespaced",
            "versions": [
                {
                    "name": "v1",
                    "served": True,
                    "storage": True,
                    "schema": {"openAPIV3Schema": _fields(*_REQUIRED.get(kind, ()), spec=spec)},
                }
            ],
        },
    }
    for kind, spec in _SPECS.items()
]
