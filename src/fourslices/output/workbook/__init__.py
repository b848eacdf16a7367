"""Which block of the model goes where in a workbook, and how a workbook of ours is read back.

Start at `write.book_of`. `layout` lists the sheets, and each `*_sheet` module fills its own through a `placing.Placer`.
`map` adds the sheet that describes the rest. That makes a Book, which has no values, and `writer` turns it into a file.

The other way, `formats` finds a file's map, and `inputs` reads its study.
"""
