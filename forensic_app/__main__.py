from forensic_app.cli.main import main

main(prog_name="voxcase")
