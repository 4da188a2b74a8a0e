name: HayaKoe Wyoming
