"""Packs each distribution that this interpreter has installed into a wheel again, in the folder that is given."""
import base64, csv, hashlib, importlib.metadata, io, re, sys, zipfile

INSTALLERS_OWN = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json"}

for dist in importlib.metadata.distributions():
    tags = [tag.split("-") for tag in re.findall(r"^Tag: (\S+)", dist.read_text("WHEEL") or "", re.M)]
    if not tags or not dist.files:
        continue
    stem = f"{re.sub(r'[-_.]+', '_', dist.name).lower()}-{dist.version}"
    tag = "-".join(".".join(sorted(set(part))) for part in zip(*tags))
    info = next(file.parts[0] for file in dist.files if file.parts[0].endswith(".dist-info"))
    record = io.StringIO()
    with zipfile.ZipFile(f"{sys.argv[1]}/{stem}-{tag}.whl", "w") as wheel:
        for file in dist.files:
            name = str(file)
            if file.parent.name == "bin" and name.startswith("..") and file.name not in dist.entry_points.names:
                name = f"{info.removesuffix('.dist-info')}.data/scripts/{file.name}"
            if name.startswith(("..", "/")) or file.suffix == ".pyc" or file.name in INSTALLERS_OWN:
                continue
            data = file.read_binary()
            entry = zipfile.ZipInfo(name)
            entry.external_attr = file.locate().stat().st_mode << 16
            wheel.writestr(entry, data)
            digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
            csv.writer(record).writerow([name, f"sha256={digest}", len(data)])
        wheel.writestr(zipfile.ZipInfo(f"{info}/RECORD"), f"{record.getvalue()}{info}/RECORD,,\n")
