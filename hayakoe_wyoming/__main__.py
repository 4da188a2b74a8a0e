from hayakoe_wyoming.cli.main import main

main()
