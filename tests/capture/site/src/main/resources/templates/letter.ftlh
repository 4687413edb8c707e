<h1>Letter one</h1>
