# SPDX-License-Identifier: MIT
# Reads a public header: its introduction, its kernel-doc comments and what it declares.
# This and its users need only the Perl of a base system.
package Header;

use strict;
use warnings;

my $PARENS = qr/(\((?:[^()]++|(?-1))*+\))/;
my $BRACES = qr/(\{(?:[^{}]++|(?-1))*+\})/;

sub is_public { return $_[0] !~ /_$/ }

# Takes out attributes, storage classes and the macros that stand for them.
sub plain {
	my ($code) = @_;

	$code =~ s/\b(?:__attribute__|IL_[A-Z_]+_)\s*$PARENS(?<!\*\))//g;
	$code =~ s/\b(?:IL_[A-Z_]+_|static|inline|extern)\b//g;
	$code =~ s/\s+/ /g;
	$code =~ s/^ | $//g;
	return $code;
}

# The names in a list of parameters, members or enumerators.
sub names_in {
	my ($list) = @_;
	my @names;

	$list =~ s/\(\s*\*\s*(\w+)\s*\)\s*$PARENS/ $1/g;
	$list =~ s/\[[^\]]*\]|$PARENS//g;
	for (split /[,;]/, $list) {
		s/[=:].*//s;
		push @names, $1 if /(\.\.\.|\w+)\s*$/ && $1 ne 'void';
	}
	return @names;
}

# What one statement declares, as { kind, name, parts, code }. Parts are parameters or members.
sub declarations {
	my ($code) = @_;

	$code = plain($code);
	if ($code =~ /^(typedef )?(struct|union|enum) (\w*) ?\{(.*)\} ?(\w*)/) {
		my ($typedef, $kind, $tag, $body, $alias) = ($1, $2, $3, $4, $5);
		my @parts = names_in($body);
		my %type = (parts => \@parts, body => $body, keyword => $kind);
		my $alias_kind = $typedef ? 'typedef' : 'variable';

		return map { { kind => 'define', name => $_, parts => [] } } @parts
			unless $tag || $alias;
		return ($tag ? { %type, kind => $kind, name => $tag } : (),
			$alias ? { %type, kind => $alias_kind, name => $alias } : ());
	}
	if ($code =~ /^(struct|union|enum) (\w+)$/) {
		return { kind => $1, name => $2, parts => [], code => $code, opaque => 1 };
	}
	my $typedef = $code =~ /^typedef / ? 'typedef' : '';
	if ($code =~ /^[^(]*?(?|\(\*(\w+)\)|\b(\w+)) ?\((?!\*)(.*)\)$/) {
		my ($name, $list) = ($1, $2);

		return { kind => $typedef || 'function', name => $name, code => $code,
			 parts => [ names_in($list) ] };
	}
	return map { { kind => $typedef || 'variable', name => $_, parts => [], code => $code } }
		names_in($code);
}

sub uncomment {
	my ($comment) = @_;

	$comment =~ s{^/\*+\s*?\n|\s*\*/$}{}g;
	$comment =~ s/^[ \t]*\* ?//mg;
	return $comment;
}

# A kernel-doc comment, as { name, brief, parts => [[name, text]...], text } or { title, text }.
sub comment {
	my ($head, $text) = split /\n\n/, uncomment($_[0]), 2;

	$text //= '';
	return { title => $1, text => $text } if $head =~ /^DOC: (.*)/;

	my ($first, @parts) = map { s/\s+/ /gr } split /\n(?=@[\w.]+:)/, $head;
	my ($name, $brief) = $first =~ /^(?:[a-z]+ )?(\w+)(?:\(\))? - (\S.*)/;

	return { name => $name, brief => $brief, text => $text,
		 parts => [ map { [ /^@([\w.]+): ?(.*)/ ] } @parts ] };
}

# Returns { path, intro, comments, declared }. The last two are in order, and each has its line.
sub parse {
	my ($path) = @_;
	my (@comments, @declared);

	open my $in, '<', $path or die "$path: $!\n";
	my $source = do { local $/; <$in> };
	my ($intro) = $source =~ m{\A/\*[^\n]*\*/\n(/\*\n.*?\*/)}s;
	my $line = sub { 1 + substr($source, 0, $_[0]) =~ tr/\n// };
	my $blank = sub { $_[0] =~ tr/\n/ /cr };

	# Each pass blanks what it has read, so that offsets and lines stay as they were.
	$source =~ s{(/\*.*?\*/|//[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)')}{
		my ($token, $at) = ($1, $-[0]);
		push @comments, { %{ comment($token) }, line => $line->($at) }
			if $token =~ m{^/\*\*\s};
		$blank->($token);
	}gse;
	$source =~ s{^([ \t]*#(?:\\\n|.)*)}{
		my ($directive, $at) = ($1, $-[0]);
		if ($directive =~ /^\s*#\s*define\s+(\w+)(?:\(([^)]*)\))?/) {
			my ($name, $list) = ($1, $2);
			my @parts = ($list // '') =~ /\w+|\.\.\./g;
			my $parameters = defined $list ? '(' . join(', ', @parts) . ')' : '';

			push @declared, { kind => 'define', name => $name, parts => \@parts,
					  line => $line->($at),
					  code => "#define $name$parameters" };
		}
		$blank->($directive);
	}gme;
	# What is left of extern "C++" { ... } holds only the templates behind the macros.
	$source =~ s/(\bextern\s+$BRACES)/$blank->($1)/ge;

	my $function_head = qr/[^;{}]*\)\s*(?=\{)/;
	my $statement = qr/(?:[^;{}]++|$BRACES)*+(?=;)/;
	while ($source =~ /\G\s*+($function_head|$statement)(?:;|$BRACES)/gc) {
		my ($code, $at) = ($1, $-[1]);

		push @declared, map { { %$_, line => $line->($at) } } declarations($code);
	}
	die "$path:", $line->(pos($source) // 0), ": cannot read the declaration after this\n"
		if plain(substr $source, pos($source) // 0) ne '';

	@declared = sort { $a->{line} <=> $b->{line} } grep { is_public($_->{name}) } @declared;
	return { path => $path, intro => uncomment($intro // ''), comments => \@comments,
		 declared => \@declared };
}

1;
