"""The Style-Bert-VITS2 JP-Extra synthesizer, written once for every runtime."""
