(defparameter *grammar-version* "Sample (1)")
