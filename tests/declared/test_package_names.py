import pytest
from packaging.utils import canonicalize_name

from envsolve.facts import packages


@pytest.mark.parametrize(
    ("module", "usual"),
    [
        ("cv2", "opencv-python"),
        ("tensorboardX", "tensorboardx"),
        ("torch_geometric.nn", "torch-geometric"),
        ("google.protobuf.message", "protobuf"),
        ("mpl_toolkits.mplot3d", "matplotlib"),
    ],
)
def test_the_usual_provider_comes_first(module, usual):
    assert packages.providers(module)[0] == usual
    assert any(module.startswith(provided) for provided in packages.modules_of(usual))


@pytest.mark.parametrize(
    "module", ["utils", "models", "config", "data", "lib", "core", "distributed", "google"]
)
def test_generic_names_map_to_nothing(module):
    assert (packages.providers(module), packages.git_project(module)) == ((), None)


def test_git_projects_are_never_taken_from_pypi():
    for project in packages.git_projects():
        assert project.name == canonicalize_name(project.name)
        assert packages.name_of_repository(f"{project.url}.git", project.subdirectory) == project.name
        for module in project.modules:
            assert (packages.providers(module), packages.git_project(f"{module}.x")) == ((), project)


def test_rivals_are_mutual_and_share_a_module():
    assert "opencv-python-headless" in packages.rivals("OpenCV_Python")
    for name in packages.distributions():
        for rival in packages.rivals(name):
            assert name in packages.rivals(rival)
            assert set(packages.modules_of(name)) & set(packages.modules_of(rival))


def test_a_known_distribution_is_never_renamed():
    assert len(packages.distributions()) > 1500
    assert all(packages.intended_name(name) == name for name in packages.distributions())
