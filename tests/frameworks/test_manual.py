import re


def test_the_examples_of_the_python_page_run(root, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
    for block in blocks:
        exec(block, {})
    printed = capsys.readouterr().out
    assert printed.startswith("pass ")
    assert "torch.rmsprop lr=1e-2" in printed
    assert (tmp_path / "run.safetensors").exists()


def test_the_example_of_the_optimizers_page_runs(root, capsys):
    exec(re.search(r"```python\n(.*?)```", (root / "docs/optim.md").read_text(), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("torch.adamw lr=0.001 beta1=0.9 ")
