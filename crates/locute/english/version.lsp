(defparameter *grammar-version* "Locute English (1)")
