"""What each production of grammar.lark means. A method has the name of its rule, or of what follows "->"."""
