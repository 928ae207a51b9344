grammar Config;
file: (NAME '=' value ';')* EOF;
value: value ('*' | '/') value | value ('+' | '-') value | '(' value ')' | '[' value (',' value)* ']' | NAME | NUMBER | TEXT;
NAME: [a-z]+;
NUMBER: [0-9]+;
TEXT: '"' ~'"'* '"';
SPACE: [ \n]+ -> skip;
