package credential

var Causes = causes
