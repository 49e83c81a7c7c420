"""The scenes and the seeded cases of the test of hosts."""
import random
from collections import namedtuple

CYLINDER = """units: mm
photons: 300007
media: {gel: {mua: 1, mus: 2, g: 0.7, n: 1.4}}
geometry: {type: cylinder, radius: 2, medium: gel}
source: {type: pencil, position: [-3, 0.5, 0], direction: [1, 0, 0]}
tallies: {map: {quantity: absorption, x: {from: -2, to: 2, bins: 100}, y: {from: -2, to: 2, bins: 100}}}
"""
SLAB = """units: mm
photons: 100003
media: {gel: {mua: 1, mus: 2, g: 0.7, n: 1.4}}
geometry: {type: layers, layers: [{medium: gel, thickness: 3}]}
source: {type: pencil}
detectors: {fibre: {position: [1, 0, 0], radius: 0.3}}
tallies: {depth: {quantity: absorption, z: {from: 0, to: 3, bins: 30}}}
"""
VOLUME = """units: mm
photons: 100003
media: {a: {mua: 1, mus: 2, g: 0.7, n: 1.4}, b: {mua: 2, mus: 3, g: 0.8, n: 1.4}}
geometry: {type: voxels, file: volume.raw, size: [20, 20, 20], spacing: 0.2, labels: {1: a, 2: b}}
source: {type: pencil, position: [2, 2, 0], direction: [0, 0, 1]}
tallies: {fluence: {quantity: fluence, grid: voxels}}
"""
VOXELS = bytes(1 + (i % 3 == 0) for i in range(20**3))

# A scene and its options. The files of `volume` are on rank 0's host alone.
FEATURES = {
    "basic": (CYLINDER, []),
    "sweep": (SLAB + "sweep: {media.gel.mua: [1, 2, 3]}\n", []),
    "precision": (CYLINDER, ["--photons", "1e7", "--precision", "0.00025"]),
    "importance": (SLAB + "importance: fibre\n", []),
    "records": (VOLUME + "detectors: {fibre: {position: [3, 2, 0], radius: 0.5}}\nrecords: 100000\n", []),
    "volume": (VOLUME, []),
}
MODES = ["plain", "recovery", "events", "events+recovery"]
# Each fault, and whether it strikes rank 0's host.
FAULTS = [
    ("crash", False),  # the host's processes die, and its sockets close
    ("blackout", False),  # they die, and nobody is told
    ("short cut", False),  # the link returns within the rank timeout
    ("long cut", False),  # it returns after that
    ("isolation", False),  # the processes live on, but the link is down until the job has ended
    ("lost packets", False),  # 5%, on all hosts
    ("crash", True),
    ("blackout", True),
    ("short cut", True),
    ("long cut", True),
    ("isolation", True),
    ("max-time", False),  # a blackout, and then that limit is reached
    ("stop", False),  # a blackout, and then SIGTERM
]
DEFAULT_TIMEOUT, SHORT_TIMEOUT = 5, 2

Case = namedtuple("Case", "number fault mode feature hosts victim share seconds timeout is_shared keeps_checkpoint")


def make_case(seed, number):
    """Every 52 cases in a row pair each fault with each mode. The launcher is on h1; rank 0 is on `hosts[0]`."""
    draw = random.Random(f"{seed} {number}")
    fault, strikes_root = FAULTS[number % len(FAULTS)]
    feature = draw.choice(list(FEATURES))
    is_lasting = fault in ("crash", "blackout", "isolation")
    # A volume's only host must come back, which one with the launcher does.
    is_remote = draw.random() < (0.7 if strikes_root else 0.25) and not (feature == "volume" and strikes_root)
    hosts = ["h2", "h3", "h4"] if is_remote else ["h1", "h2", "h3", "h4"]
    timeout = DEFAULT_TIMEOUT if draw.random() < (0.6 if fault == "short cut" else 0.2) else SHORT_TIMEOUT
    # The share of the photons that have been run when it strikes: none is in start-up, and all is in the reduce.
    share = round(draw.uniform(0.15, 0.6), 2)
    if is_lasting or fault == "lost packets":
        share = draw.choices([share, 0, 1], [6, 1, 1])[0]
    victim = hosts[0] if strikes_root else draw.choice(hosts[1:])
    seconds = round(timeout * (draw.uniform(0.3, 0.7) if fault == "short cut" else draw.uniform(1.3, 2.4)), 1)
    return Case(number, fault, MODES[number % len(MODES)], feature, hosts,
                victim=victim, share=share, seconds=seconds,
                timeout=timeout, is_shared=draw.random() < 0.5, keeps_checkpoint=draw.random() < 0.3)


def describe(case):
    whose = "rank 0's " if case.victim == case.hosts[0] else ""
    return (f"{case.number}: {case.fault}{f' ({case.seconds} s)' if 'cut' in case.fault else ''} of"
            f" {whose}{case.victim} at {case.share:.0%}, {case.mode}, {case.feature}, {len(case.hosts)} ranks, timeout {case.timeout} s,"
            f" {'shared' if case.is_shared else 'unshared'}{' --checkpoint' if case.keeps_checkpoint else ''}")


def write_input(feature, folder):
    (folder / "scene.yaml").write_text(FEATURES[feature][0])
    if feature in ("volume", "records"):
        (folder / "volume.raw").write_bytes(VOXELS)
